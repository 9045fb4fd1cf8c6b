<root>
    <Item> FIXED_DICT
        <Properties>
            <name> <Type> STRING </Type> </name>
            <count> <Type> UINT8 </Type> </count>
        </Properties>
    </Item>
</root>
