<root>
    <Avatar/>
    <Blast/>
    <Crate/>
    <Ledger/>
    <Spark/>
    <Torch/>
</root>
