<root>
    <Avatar/>
    <Chest/>
</root>
