<root>
  <Avatar/>
  <Clock/>
</root>
