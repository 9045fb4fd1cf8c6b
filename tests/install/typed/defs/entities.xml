<root>
    <Avatar/>
</root>
