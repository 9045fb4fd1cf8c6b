<root>
    <ITEM> FIXED_DICT
        <Properties>
            <name> <Type> UNICODE </Type> </name>
            <count> <Type> INT32 </Type> </count>
            <isSelected> <Type> UINT8 </Type> <Persistent> false </Persistent> </isSelected>
        </Properties>
    </ITEM>
</root>
