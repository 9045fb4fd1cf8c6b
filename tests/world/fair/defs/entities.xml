<root> <Account/> <Pedlar/> <Stall/> <Juggler/> </root>
