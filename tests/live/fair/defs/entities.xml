<root>
    <Guest/>
    <Pebble/>
    <Sign/>
    <Clock/>
    <Spark/>
</root>
