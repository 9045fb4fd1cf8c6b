<root>
    <ITEM> FIXED_DICT
        <Properties>
            <name> <Type> UNICODE </Type> </name>
            <marks> <Type> ARRAY <of> INT8 </of> </Type> </marks>
        </Properties>
        <AllowNone> true </AllowNone>
    </ITEM>
</root>
