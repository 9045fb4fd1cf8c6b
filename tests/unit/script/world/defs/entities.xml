<root><Avatar/><Door/><Gate/><Prop/></root>
