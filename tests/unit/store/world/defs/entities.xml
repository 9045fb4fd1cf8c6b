<root> <Hero/> <Chest/> </root>
