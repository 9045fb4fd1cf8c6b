<root>
  <Account hasClient="true"/>
  <Ranger hasClient="true"/>
  <Wolf hasClient="true"/>
  <Atlas/>
  <Clearing/>
  <Cave/>
</root>
