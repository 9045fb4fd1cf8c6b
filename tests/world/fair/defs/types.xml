<root>
    <SACK> FIXED_DICT
        <implementedBy> wares.converter </implementedBy>
        <Properties> <wares> <Type> ARRAY <of> INT32 </of> </Type> </wares> </Properties>
    </SACK>
</root>
