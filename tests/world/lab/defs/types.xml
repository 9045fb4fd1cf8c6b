<root>
    <ITEM> FIXED_DICT
        <Properties>
            <name> <Type> UNICODE </Type> </name>
            <count> <Type> UINT16 </Type> </count>
        </Properties>
    </ITEM>
</root>
