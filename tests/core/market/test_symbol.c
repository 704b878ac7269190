#include "core/market/symbol.h"
#include "tests/support/suite.h"

/* A model's symbol, the names that are the same instrument, and those that are another. */
static const char *const cases[][3] = {
    {"EURUSD",
     "EURUSD eurusd eurusd.m EURUSDm eurusdm EURUSDM EURUSD_i EURUSD.a EURUSD.p EURUSDc EURUSD.pro "
     "EURUSD-ECN EURUSDmicro EURUSDPRO EURUSD_SB EURUSD# EURUSD+ EURUSD! EURUSD. EURUSDm# .EURUSD "
     "#eurusd.m frxEURUSD FX:EURUSD EURUSD=X EURUSD.1 EURUSD.ecn1 EURUSD.s1 EURUSD_raw2 "
     "EURUSD.standard EURUSD.f eurusdi",
     "EUR EURUSDT eurusdt EURUSDt EURUSDC EURUSDT.m XEURUSD EURUSD3 EURUSD.fut EURUSD_1M EURUSD.z4 "
     "EURUSD.c1"},
    {"US30", "US30.cash US30Cash US30m US30_SB #US30 us30.c",
     "AUS30 US300 US3000 US30Y US30.Z24 US30.f"},
    {"ETHUSD", "ETHUSDm BINANCE:ETHUSD",
     "STETHUSD stETHUSD WETHUSD mETHUSD ETHUSDT ETHUSD-PERP ETHUSD.P ETHUSD_240628 ETHUSD/BTC "
     "ETHUSD_UP ETHUSD.bull ETHUSD_HEDGE"},
    {"ETH", "eth ETH.m", "ETHBTC ETH-BTC ETH/BTC ETH_USDT ETHW ETHbtc BTC-ETH BTC/ETH WETH"},
    {"F", "F #F F.US F.N NYSE:F Fm", "USDCHF FM FF F.PR.B F-B CHF.m FPRO"},
    {"AAPL",
     "#AAPL AAPL.US AAPL.O AAPL.OQ AAPL.NAS aapl.nas AAPLm AAPL.US-24 AAPL.cfd AAPL.a AAPLc "
     "AAPL.xnms AAPL.Q",
     "AAPL240621C00190000 AAPLX AAPL.MX AAPL.L AAPL.f"},
    {"BRK", "BRK.N", "BRK.B brk.b BRK-B BRK/B BRK_A BRKB BRKb BRKc BRKR"},
    {"BRK.B", "brk.b #BRK.B BRK.B.US", "BRK BRK.A BRK.BX"},
    {"XAUUSD", "XAUUSD.247 XAUUSD_LMAX", "XAUUSD.f XAUUSD.2406"},
    {"GOOG", "GOOG.O", "GOOGL googl GOOGL.O"},
    {"GOLD", "GOLDmicro GOLDMICRO GOLD# GOLDm GOLD.pro GOLDc", "GOLDEUR GOLDM"},
};

START_TEST(decorations_pass_and_other_instruments_do_not) {
    for (int column = 1; column <= 2; column++)
        for (char *names = pt_test_format("%s", cases[_i][column]); names;) {
            const char *name = strsep(&names, " ");
            ck_assert_msg(pt_symbol_matches(name, cases[_i][0]) == (column == 1), "%s for %s", name,
                          cases[_i][0]);
        }
}

void pt_test_add(TCase *tests) {
    tcase_add_loop_test(tests, decorations_pass_and_other_instruments_do_not, 0,
                        sizeof cases / sizeof *cases);
}
