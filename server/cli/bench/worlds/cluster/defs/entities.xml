<root>
    <Trader/>
</root>
