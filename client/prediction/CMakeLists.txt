cw_library(cw_client_prediction SOURCES forecast.c predictor.c USES cw_driving)
