<root> <Hero/> <Chest/> <Guild/> <Spark/> </root>
