<root>
  <Avatar/>
  <Cart/>
  <Shop/>
</root>
