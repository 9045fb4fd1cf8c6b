<root> <Account/> <Avatar/> <Grounds/> </root>
