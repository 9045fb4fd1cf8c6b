<root>
  <Avatar/>
  <Cart/>
</root>
