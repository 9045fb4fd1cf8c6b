<root> <Hero/> <Guild/> <Golem/> <Chest/> </root>
