<root>
    <ITEM> FIXED_DICT
        <Properties>
            <name> <Type> UNICODE </Type> <RenamedFrom> title </RenamedFrom> </name>
            <marks> <Type> ARRAY <of> INT8 </of> </Type> </marks>
        </Properties>
        <AllowNone> true </AllowNone>
    </ITEM>
    <BAG> ARRAY <of> ITEM </of> </BAG>
</root>
