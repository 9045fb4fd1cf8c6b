<root> <Avatar/> </root>
