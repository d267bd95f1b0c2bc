<?xml version="1.0"?>
<Product_Observational>
<File_Area_Observational>
<File><file_name>pixels.dat</file_name></File>
<Array_3D_Image><offset unit="byte">7</offset>
<Element_Array><data_type>IEEE754LSBSingle</data_type></Element_Array>
<Axis_Array><axis_name>Band</axis_name><elements>3</elements><sequence_number>2</sequence_number></Axis_Array>
<Axis_Array><axis_name>Line</axis_name><elements>13</elements><sequence_number>1</sequence_number></Axis_Array>
<Axis_Array><axis_name>Sample</axis_name><elements>19</elements><sequence_number>3</sequence_number></Axis_Array>
<Special_Constants><missing_constant>0xFF7FFFFB</missing_constant></Special_Constants>
</Array_3D_Image>
</File_Area_Observational>
</Product_Observational>
