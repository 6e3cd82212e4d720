<tileset name="tiles" tilewidth="16" tileheight="20" objectalignment="center" tilerendersize="grid" fillmode="preserve-aspect-fit">
<tileoffset x="1" y="-2"/>
<grid orientation="isometric" width="16" height="8"/>
<tile id="0"><properties><property name="solid" value="true"/></properties></tile>
<tile id="1"><image width="24" height="30"/><objectgroup>
<object x="2" y="3" width="9" height="5" rotation="10"/>
<object x="1" y="1"><polygon points="0,0 9,1 3,8"/></object>
</objectgroup></tile>
<tile id="2" width="8" height="8"><objectgroup><object x="0" y="0"><polyline points="0,0 8,8"/></object></objectgroup></tile>
</tileset>
