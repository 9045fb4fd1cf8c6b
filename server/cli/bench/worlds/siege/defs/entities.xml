<root>
    <Walker/>
    <Player/>
</root>
