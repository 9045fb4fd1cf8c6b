<root>
    <Smith/>
    <Anvil/>
    <Gate/>
    <Guild/>
</root>
