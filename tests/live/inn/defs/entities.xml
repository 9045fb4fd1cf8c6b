<root>
    <Guest/>
    <Parcel/>
    <Porter/>
</root>
