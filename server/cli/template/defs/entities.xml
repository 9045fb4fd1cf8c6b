<root>
    <Avatar/>
    <Door/>
</root>
