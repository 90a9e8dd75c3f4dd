//! The API's types cannot implement wasmtime's traits, as a mod would then link wasmtime. So each
//! has a mirror that does. The catalog generates those of named types.

pub(super) trait Cross {
    type Mirror: Weight;

    fn lower(self) -> Self::Mirror;
    fn lift(mirror: Self::Mirror) -> Self;
}

pub(super) trait Weight {
    /// Its bytes on the heap.
    fn weight(&self) -> usize {
        0
    }
}

macro_rules! own_mirror {
    ($($plain:ty),*) => {$(
        impl Cross for $plain {
            type Mirror = Self;

            #[inline]
            fn lower(self) -> Self {
                self
            }

            #[inline]
            fn lift(mirror: Self) -> Self {
                mirror
            }
        }
    )*};
}

macro_rules! weightless {
    ($($plain:ty),*) => {
        own_mirror!($($plain),*);
        $(impl Weight for $plain {})*
    };
}

weightless!((), bool, u8, u16, u32, u64, i32, f32, f64);
own_mirror!(String);

impl Weight for String {
    fn weight(&self) -> usize {
        self.len()
    }
}

impl<T: Cross> Cross for Vec<T> {
    type Mirror = Vec<T::Mirror>;

    #[inline]
    fn lower(self) -> Self::Mirror {
        self.into_iter().map(T::lower).collect()
    }

    #[inline]
    fn lift(mirror: Self::Mirror) -> Self {
        mirror.into_iter().map(T::lift).collect()
    }
}

impl<T: Weight> Weight for Vec<T> {
    fn weight(&self) -> usize {
        size_of_val(&self[..]) + self.iter().map(T::weight).sum::<usize>()
    }
}

impl<T: Cross> Cross for Option<T> {
    type Mirror = Option<T::Mirror>;

    #[inline]
    fn lower(self) -> Self::Mirror {
        self.map(T::lower)
    }

    #[inline]
    fn lift(mirror: Self::Mirror) -> Self {
        mirror.map(T::lift)
    }
}

impl<T: Weight> Weight for Option<T> {
    fn weight(&self) -> usize {
        self.as_ref().map_or(0, T::weight)
    }
}

impl<T: Cross, E: Cross> Cross for Result<T, E> {
    type Mirror = Result<T::Mirror, E::Mirror>;

    #[inline]
    fn lower(self) -> Self::Mirror {
        self.map(T::lower).map_err(E::lower)
    }

    #[inline]
    fn lift(mirror: Self::Mirror) -> Self {
        mirror.map(T::lift).map_err(E::lift)
    }
}

impl<T: Weight, E: Weight> Weight for Result<T, E> {
    fn weight(&self) -> usize {
        self.as_ref().map_or_else(E::weight, T::weight)
    }
}
