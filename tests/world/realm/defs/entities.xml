<root>
  <Account/>
  <Hero/>
  <Guild/>
  <Keep/>
  <Crier/>
  <Tourist/>
</root>
