<root>
    <Avatar/>
    <Crate/>
    <Spark/>
</root>
