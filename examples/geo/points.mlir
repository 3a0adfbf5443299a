!point = !geo.struct<f64, f64>

func.func @point(%x: f64, %y: f64) -> !point {
  %point = geo.pack %x, %y : !point
  return %point : !point
}

func.func @area(%corner: !point) -> f64 {
  %width = geo.field %corner[0] : !point
  %height = geo.field %corner[1] : !point
  %area = arith.mulf %width, %height : f64
  return %area : f64
}
