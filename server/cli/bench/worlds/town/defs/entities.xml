<root>
    <Walker/>
</root>
