<root>
    <Avatar/>
    <Thing/>
</root>
