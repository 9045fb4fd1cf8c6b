<root>
    <EndlessRocket/>
    <EndlessSoldier/>
    <EndlessTank/>
    <Player/>
</root>
