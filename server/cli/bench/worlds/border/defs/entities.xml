<root>
    <Watcher/>
    <Crosser/>
</root>
