<root>
  <ROSTER> FIXED_DICT
    <implementedBy> Roster.converter </implementedBy>
    <Properties><ids><Type> ARRAY <of> UINT64 </of></Type></ids></Properties>
  </ROSTER>
</root>
