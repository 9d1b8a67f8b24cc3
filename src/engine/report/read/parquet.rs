//! Parquet, of which only the wanted columns are decoded.

use super::{MAX_FILE_BYTES, Options, Record, Sheet, too_large, without_panic};
use jiff::Timestamp;
use parquet::basic::{Compression, LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

pub(super) fn read(bytes: Vec<u8>, options: Options) -> Result<Sheet, String> {
    without_panic(|| records(bytes, options)).unwrap_or_else(|| Err(unreadable("its pages make no sense")))
}

fn unreadable(why: impl std::fmt::Display) -> String {
    format!("this is not Parquet, or it is damaged ({why})")
}

fn records(bytes: Vec<u8>, options: Options) -> Result<Sheet, String> {
    let reader = SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(unreadable)?;
    let mut chunks = reader.metadata().row_groups().iter().flat_map(|group| group.columns());
    if chunks.any(|chunk| !matches!(chunk.compression(), Compression::UNCOMPRESSED | Compression::SNAPPY)) {
        return Err("its compression is not Snappy; write it again with Snappy or with none".into());
    }
    let schema = reader.metadata().file_metadata().schema();
    let names: Vec<_> = schema.get_fields().iter().map(|field| field.name()).collect();
    let places = options.places(&names)?;
    options.require(|at| places[at].is_some())?;
    let kept: Vec<_> = places.iter().flatten().map(|&at| schema.get_fields()[at].clone()).collect();
    let projection = Type::group_type_builder(schema.name()).with_fields(kept.clone()).build().map_err(unreadable)?;

    // A small file can unpack to any size, so the limit is also on what comes out of it.
    let mut unpacked = 0;
    let record = |(at, row): (usize, Result<parquet::record::Row, ParquetError>)| {
        let fields = row.map_err(unreadable)?.into_columns().into_iter().zip(&kept);
        let mut values = fields.map(|((_, field), column)| text(field, column));
        let cells: Vec<_> = places.iter().map(|place| place.and_then(|_| values.next())).collect();
        unpacked += cells.iter().map(|cell| size_of_val(cell) + cell.as_ref().map_or(0, String::len)).sum::<usize>();
        if unpacked as u64 > MAX_FILE_BYTES {
            return Err(too_large());
        }
        Ok(Record { place: format!("row {}", at + 1), cells })
    };
    let records = reader.get_row_iter(Some(projection)).map_err(unreadable)?.enumerate().map(record);
    Ok(Sheet { names: options.kept(&names), records: records.collect::<Result<_, _>>()? })
}

fn text(field: Field, column: &Type) -> String {
    let time = |time: Result<Timestamp, _>| time.map_or("out of range".into(), |time| format!("{time:.3}"));
    let in_nanoseconds = matches!(
        column.get_basic_info().logical_type_ref(),
        Some(LogicalType::Timestamp(time)) if time.unit == TimeUnit::NANOS
    );
    match field {
        Field::Null => String::new(),
        Field::Str(text) => text,
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into_owned(),
        Field::TimestampMillis(count) => time(Timestamp::from_millisecond(count)),
        Field::TimestampMicros(count) => time(Timestamp::from_microsecond(count)),
        Field::Long(count) if in_nanoseconds => time(Timestamp::from_nanosecond(count.into())),
        // A column with no values at all is one of NaNs to pandas.
        Field::Double(number) if number.is_nan() => String::new(),
        Field::Double(number) => number.to_string(),
        other => other.to_string(),
    }
}
