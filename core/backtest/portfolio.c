#include "core/backtest/portfolio.h"

pt_code pt_portfolio_of(pt_portfolio *portfolio, const pt_holding *holdings, size_t count,
                        pt_error *err) {
    *portfolio = (pt_portfolio){0};
    if (pt_equity_sum(&portfolio->equity, holdings, count, err)) return err->code;
    portfolio->statistics = pt_statistics_of_sum(&portfolio->equity, holdings);
    return pt_edge_test_of(&portfolio->edge, holdings, count, err);
}

void pt_portfolio_free(pt_portfolio *portfolio) { pt_equity_free(&portfolio->equity); }

const char *pt_portfolio_verdict(const pt_statistics *statistics, const pt_edge_test *edge) {
    const char *doubt = statistics->chance < 0.05 ? pt_edge_doubt(edge) : NULL;
    return doubt ? doubt : pt_statistics_verdict(statistics);
}
