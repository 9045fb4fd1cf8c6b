<root> <Shopper/> <Pedlar/> <Cart/> </root>
