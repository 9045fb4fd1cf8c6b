<root> <Trader/> </root>
