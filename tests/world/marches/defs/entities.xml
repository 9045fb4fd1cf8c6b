<root>
    <Avatar/>
    <Scout/>
    <Packer/>
</root>
