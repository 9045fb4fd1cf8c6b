<root>
    <Runner/>
    <Mover/>
    <Start/>
    <Target/>
    <Tripwire/>
</root>
