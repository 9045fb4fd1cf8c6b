<root> <Purse/> </root>
