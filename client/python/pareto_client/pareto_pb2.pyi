# mypy: ignore-errors
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

ACTION_BUY: Action
ACTION_CLOSE: Action
ACTION_HOLD: Action
ACTION_SELL: Action
ACTION_UNSPECIFIED: Action
DESCRIPTOR: _descriptor.FileDescriptor

class Account(_message.Message):
    __slots__ = ["balance", "equity", "free_margin", "long_lots", "long_profit", "order_lots", "short_lots", "short_profit"]
    BALANCE_FIELD_NUMBER: _ClassVar[int]
    EQUITY_FIELD_NUMBER: _ClassVar[int]
    FREE_MARGIN_FIELD_NUMBER: _ClassVar[int]
    LONG_LOTS_FIELD_NUMBER: _ClassVar[int]
    LONG_PROFIT_FIELD_NUMBER: _ClassVar[int]
    ORDER_LOTS_FIELD_NUMBER: _ClassVar[int]
    SHORT_LOTS_FIELD_NUMBER: _ClassVar[int]
    SHORT_PROFIT_FIELD_NUMBER: _ClassVar[int]
    balance: float
    equity: float
    free_margin: float
    long_lots: float
    long_profit: float
    order_lots: float
    short_lots: float
    short_profit: float
    def __init__(self, balance: _Optional[float] = ..., equity: _Optional[float] = ..., free_margin: _Optional[float] = ..., order_lots: _Optional[float] = ..., long_lots: _Optional[float] = ..., short_lots: _Optional[float] = ..., long_profit: _Optional[float] = ..., short_profit: _Optional[float] = ...) -> None: ...

class Bar(_message.Message):
    __slots__ = ["close", "high", "inputs", "low", "open", "time", "volume"]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    OPEN_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    VOLUME_FIELD_NUMBER: _ClassVar[int]
    close: float
    high: float
    inputs: _containers.RepeatedScalarFieldContainer[float]
    low: float
    open: float
    time: int
    volume: float
    def __init__(self, time: _Optional[int] = ..., open: _Optional[float] = ..., high: _Optional[float] = ..., low: _Optional[float] = ..., close: _Optional[float] = ..., volume: _Optional[float] = ..., inputs: _Optional[_Iterable[float]] = ...) -> None: ...

class Decide(_message.Message):
    __slots__ = ["account", "bars", "continues", "cost_bp", "model", "stream", "symbol"]
    ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    BARS_FIELD_NUMBER: _ClassVar[int]
    CONTINUES_FIELD_NUMBER: _ClassVar[int]
    COST_BP_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    account: Account
    bars: _containers.RepeatedCompositeFieldContainer[Bar]
    continues: bool
    cost_bp: float
    model: str
    stream: str
    symbol: str
    def __init__(self, model: _Optional[str] = ..., bars: _Optional[_Iterable[_Union[Bar, _Mapping]]] = ..., account: _Optional[_Union[Account, _Mapping]] = ..., stream: _Optional[str] = ..., symbol: _Optional[str] = ..., continues: bool = ..., cost_bp: _Optional[float] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ["action", "bar_time", "bars_used", "forecasts", "model_version", "out_of_range", "outlooks"]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    BARS_USED_FIELD_NUMBER: _ClassVar[int]
    BAR_TIME_FIELD_NUMBER: _ClassVar[int]
    FORECASTS_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    OUTLOOKS_FIELD_NUMBER: _ClassVar[int]
    OUT_OF_RANGE_FIELD_NUMBER: _ClassVar[int]
    action: Action
    bar_time: int
    bars_used: int
    forecasts: _containers.RepeatedCompositeFieldContainer[Forecast]
    model_version: str
    out_of_range: bool
    outlooks: _containers.RepeatedCompositeFieldContainer[Outlook]
    def __init__(self, action: _Optional[_Union[Action, str]] = ..., outlooks: _Optional[_Iterable[_Union[Outlook, _Mapping]]] = ..., bar_time: _Optional[int] = ..., model_version: _Optional[str] = ..., out_of_range: bool = ..., forecasts: _Optional[_Iterable[_Union[Forecast, _Mapping]]] = ..., bars_used: _Optional[int] = ...) -> None: ...

class Error(_message.Message):
    __slots__ = ["bars_needed", "code", "message"]
    class Code(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = []
    BARS_NEEDED_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    CODE_INVALID: Error.Code
    CODE_MORE_BARS_NEEDED: Error.Code
    CODE_OVERLOADED: Error.Code
    CODE_TIMED_OUT: Error.Code
    CODE_TOO_LARGE: Error.Code
    CODE_UNAUTHENTICATED: Error.Code
    CODE_UNAVAILABLE: Error.Code
    CODE_UNKNOWN_MODEL: Error.Code
    CODE_UNSPECIFIED: Error.Code
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    bars_needed: int
    code: Error.Code
    message: str
    def __init__(self, code: _Optional[_Union[Error.Code, str]] = ..., message: _Optional[str] = ..., bars_needed: _Optional[int] = ...) -> None: ...

class Forecast(_message.Message):
    __slots__ = ["close", "expected", "high", "horizon", "levels", "low"]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    HORIZON_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    close: _containers.RepeatedScalarFieldContainer[float]
    expected: float
    high: _containers.RepeatedScalarFieldContainer[float]
    horizon: int
    levels: _containers.RepeatedScalarFieldContainer[float]
    low: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, horizon: _Optional[int] = ..., expected: _Optional[float] = ..., levels: _Optional[_Iterable[float]] = ..., close: _Optional[_Iterable[float]] = ..., low: _Optional[_Iterable[float]] = ..., high: _Optional[_Iterable[float]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ["token", "trial"]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    token: str
    trial: bool
    def __init__(self, token: _Optional[str] = ..., trial: bool = ...) -> None: ...

class Infer(_message.Message):
    __slots__ = ["features", "model", "sequences"]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SEQUENCES_FIELD_NUMBER: _ClassVar[int]
    features: _containers.RepeatedScalarFieldContainer[float]
    model: str
    sequences: _containers.RepeatedCompositeFieldContainer[Tokens]
    def __init__(self, model: _Optional[str] = ..., features: _Optional[_Iterable[float]] = ..., sequences: _Optional[_Iterable[_Union[Tokens, _Mapping]]] = ...) -> None: ...

class ListModels(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class Model(_message.Message):
    __slots__ = ["backend", "bars_needed", "bars_wanted", "device", "discount", "drift", "format", "horizons", "input_size", "input_timeframes", "inputs", "load_error", "max_orders", "max_tokens", "name", "output_size", "shift_hours", "symbol", "timeframe_seconds", "version", "vocabulary"]
    BACKEND_FIELD_NUMBER: _ClassVar[int]
    BARS_NEEDED_FIELD_NUMBER: _ClassVar[int]
    BARS_WANTED_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    DISCOUNT_FIELD_NUMBER: _ClassVar[int]
    DRIFT_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    HORIZONS_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    INPUT_SIZE_FIELD_NUMBER: _ClassVar[int]
    INPUT_TIMEFRAMES_FIELD_NUMBER: _ClassVar[int]
    LOAD_ERROR_FIELD_NUMBER: _ClassVar[int]
    MAX_ORDERS_FIELD_NUMBER: _ClassVar[int]
    MAX_TOKENS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_SIZE_FIELD_NUMBER: _ClassVar[int]
    SHIFT_HOURS_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    TIMEFRAME_SECONDS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    VOCABULARY_FIELD_NUMBER: _ClassVar[int]
    backend: str
    bars_needed: int
    bars_wanted: int
    device: str
    discount: float
    drift: str
    format: int
    horizons: _containers.RepeatedScalarFieldContainer[int]
    input_size: int
    input_timeframes: _containers.RepeatedScalarFieldContainer[int]
    inputs: _containers.RepeatedScalarFieldContainer[str]
    load_error: str
    max_orders: int
    max_tokens: int
    name: str
    output_size: int
    shift_hours: float
    symbol: str
    timeframe_seconds: int
    version: str
    vocabulary: int
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ..., backend: _Optional[str] = ..., device: _Optional[str] = ..., symbol: _Optional[str] = ..., timeframe_seconds: _Optional[int] = ..., bars_needed: _Optional[int] = ..., load_error: _Optional[str] = ..., max_orders: _Optional[int] = ..., discount: _Optional[float] = ..., input_size: _Optional[int] = ..., output_size: _Optional[int] = ..., max_tokens: _Optional[int] = ..., vocabulary: _Optional[int] = ..., bars_wanted: _Optional[int] = ..., horizons: _Optional[_Iterable[int]] = ..., inputs: _Optional[_Iterable[str]] = ..., format: _Optional[int] = ..., drift: _Optional[str] = ..., shift_hours: _Optional[float] = ..., input_timeframes: _Optional[_Iterable[int]] = ...) -> None: ...

class ModelList(_message.Message):
    __slots__ = ["models"]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[Model]
    def __init__(self, models: _Optional[_Iterable[_Union[Model, _Mapping]]] = ...) -> None: ...

class Outlook(_message.Message):
    __slots__ = ["action", "allowed", "expected", "levels", "quantiles"]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    ALLOWED_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    QUANTILES_FIELD_NUMBER: _ClassVar[int]
    action: Action
    allowed: bool
    expected: float
    levels: _containers.RepeatedScalarFieldContainer[float]
    quantiles: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, action: _Optional[_Union[Action, str]] = ..., allowed: bool = ..., expected: _Optional[float] = ..., levels: _Optional[_Iterable[float]] = ..., quantiles: _Optional[_Iterable[float]] = ...) -> None: ...

class Outputs(_message.Message):
    __slots__ = ["model_version", "values"]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    model_version: str
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, values: _Optional[_Iterable[float]] = ..., model_version: _Optional[str] = ...) -> None: ...

class Request(_message.Message):
    __slots__ = ["decide", "forget", "hello", "id", "infer", "list_models", "timeout_us"]
    DECIDE_FIELD_NUMBER: _ClassVar[int]
    FORGET_FIELD_NUMBER: _ClassVar[int]
    HELLO_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    INFER_FIELD_NUMBER: _ClassVar[int]
    LIST_MODELS_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_US_FIELD_NUMBER: _ClassVar[int]
    decide: Decide
    forget: _containers.RepeatedScalarFieldContainer[str]
    hello: Hello
    id: int
    infer: Infer
    list_models: ListModels
    timeout_us: int
    def __init__(self, id: _Optional[int] = ..., timeout_us: _Optional[int] = ..., hello: _Optional[_Union[Hello, _Mapping]] = ..., decide: _Optional[_Union[Decide, _Mapping]] = ..., infer: _Optional[_Union[Infer, _Mapping]] = ..., list_models: _Optional[_Union[ListModels, _Mapping]] = ..., forget: _Optional[_Iterable[str]] = ...) -> None: ...

class Response(_message.Message):
    __slots__ = ["decision", "error", "id", "model_list", "outputs", "welcome"]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    MODEL_LIST_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    decision: Decision
    error: Error
    id: int
    model_list: ModelList
    outputs: Outputs
    welcome: Welcome
    def __init__(self, id: _Optional[int] = ..., error: _Optional[_Union[Error, _Mapping]] = ..., welcome: _Optional[_Union[Welcome, _Mapping]] = ..., decision: _Optional[_Union[Decision, _Mapping]] = ..., outputs: _Optional[_Union[Outputs, _Mapping]] = ..., model_list: _Optional[_Union[ModelList, _Mapping]] = ...) -> None: ...

class Tokens(_message.Message):
    __slots__ = ["ids"]
    IDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, ids: _Optional[_Iterable[int]] = ...) -> None: ...

class Welcome(_message.Message):
    __slots__ = ["version"]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    version: str
    def __init__(self, version: _Optional[str] = ...) -> None: ...

class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = []
