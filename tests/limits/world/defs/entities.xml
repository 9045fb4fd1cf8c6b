<root> <Avatar/> <Thing/> <Chest/> <Flash/> <Clerk/> </root>
