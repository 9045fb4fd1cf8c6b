<root> <Trader/> <Banker/> </root>
