<root>
    <Item> FIXED_DICT
        <Properties>
            <name> <Type> UNICODE </Type> </name>
            <counts> <Type> ARRAY <of> INT16 </of> </Type> </counts>
        </Properties>
        <AllowNone> true </AllowNone>
    </Item>
</root>
