<root>
  <Avatar/>
  <Vault/>
</root>
