<root>
  <Avatar/>
  <Crate/>
  <Spark/>
  <func_slab/>
  <Pad/>
</root>
