<root>
    <Walker/>
    <Stone/>
</root>
