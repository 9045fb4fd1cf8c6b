<root>
  <publish><state> 1 </state></publish>
  <cellapp><defaultViewRadius><radius> 60 </radius></defaultViewRadius></cellapp>
</root>
