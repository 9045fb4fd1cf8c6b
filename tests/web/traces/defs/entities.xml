<root>
    <Secret/>
    <Avatar/>
    <Thing/>
    <Flash/>
</root>
