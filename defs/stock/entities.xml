<root>
</root>
