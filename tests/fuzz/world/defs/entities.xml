<root> <Avatar/> <Thing/> <Relic/> </root>
