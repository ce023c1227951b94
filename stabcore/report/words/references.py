"""Each work that the methods can cite, by the words that cite it."""

_WORKS = """
Benjamini and Hochberg 1995 | Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate:
  a practical and powerful approach to multiple testing. J R Stat Soc B 57:289-300.
Bommert and Rahnenführer 2020 | Bommert A, Rahnenführer J (2020). Adjusted measures for feature
  selection stability for data sets with similar features. Lect Notes Comput Sci 12565:203-214.
Breiman 2001 | Breiman L (2001). Random forests. Mach Learn 45:5-32.
Breslow 1972 | Breslow NE (1972). Discussion of Professor Cox's paper. J R Stat Soc B 34:216-217.
Cover and Thomas 1991 | Cover TM, Thomas JA (1991). Elements of Information Theory. Wiley.
Cox 1972 | Cox DR (1972). Regression models and life-tables. J R Stat Soc B 34:187-220.
Davis et al. 2006 | Davis CA, Gerick F, Hintermair V, et al. (2006). Reliable gene signatures for
  microarray classification: assessment of stability and performance. Bioinformatics 22:2356-2363.
Dice 1945 | Dice LR (1945). Measures of the amount of ecologic association between species. Ecology
  26:297-302.
Ding and Peng 2003 | Ding C, Peng H (2003). Minimum redundancy feature selection from microarray
  gene expression data. Proc IEEE Bioinformatics Conference, 523-528.
Fisher 1925 | Fisher RA (1925). Statistical Methods for Research Workers. Oliver and Boyd.
Guyon, Weston, Barnhill and Vapnik 2002 | Guyon I, Weston J, Barnhill S, Vapnik V (2002). Gene
  selection for cancer classification using support vector machines. Mach Learn 46:389-422.
Javed, Babri and Saeed 2012 | Javed K, Babri HA, Saeed M (2012). Feature selection based on
  class-dependent densities for high-dimensional binary data. IEEE Trans Knowl Data Eng 24:465-477.
Kira and Rendell 1992 | Kira K, Rendell LA (1992). A practical approach to feature selection. Proc
  9th International Workshop on Machine Learning, 249-256.
Kruskal and Wallis 1952 | Kruskal WH, Wallis WA (1952). Use of ranks in one-criterion variance
  analysis. J Am Stat Assoc 47:583-621.
Kuncheva 2007 | Kuncheva LI (2007). A stability index for feature selection. Proc 25th IASTED
  International Multi-Conference on Artificial Intelligence and Applications, 390-395.
Loscalzo, Yu and Ding 2009 | Loscalzo S, Yu L, Ding C (2009). Consensus group stable feature
  selection. Proc 15th ACM SIGKDD Conference, 567-576.
Lustgarten, Gopalakrishnan and Visweswaran 2009 | Lustgarten JL, Gopalakrishnan V, Visweswaran S
  (2009). Measuring stability of feature selection in biomedical datasets. AMIA Annu Symp Proc
  2009:406-410.
Meinshausen and Bühlmann 2010 | Meinshausen N, Bühlmann P (2010). Stability selection. J R Stat Soc
  B 72:417-473.
Nogueira, Sechidis and Brown 2018 | Nogueira S, Sechidis K, Brown G (2018). On the stability of
  feature selection algorithms. J Mach Learn Res 18(174):1-54.
Novovičová, Somol and Pudil 2009 | Novovičová J, Somol P, Pudil P (2009). A new measure of feature
  selection algorithms' stability. Proc IEEE International Conference on Data Mining Workshops,
  382-387.
Piironen, Paasiniemi and Vehtari 2020 | Piironen J, Paasiniemi M, Vehtari A (2020). Projective
  inference in high-dimensional problems: prediction and feature selection. Electron J Stat
  14:2155-2197.
Platt 1999 | Platt JC (1999). Probabilistic outputs for support vector machines and comparisons to
  regularized likelihood methods. In Advances in Large Margin Classifiers, MIT Press, 61-74.
Robinson and Oshlack 2010 | Robinson MD, Oshlack A (2010). A scaling normalization method for
  differential expression analysis of RNA-seq data. Genome Biol 11:R25.
Robnik-Šikonja and Kononenko 2003 | Robnik-Šikonja M, Kononenko I (2003). Theoretical and empirical
  analysis of ReliefF and RReliefF. Mach Learn 53:23-69.
Sechidis et al. 2020 | Sechidis K, Papangelou K, Nogueira S, Weatherall J, Brown G (2020). On the
  stability of feature selection in the presence of feature correlations. Lect Notes Comput Sci
  11906:327-342.
Shah and Samworth 2013 | Shah RD, Samworth RJ (2013). Variable selection with error control:
  another look at stability selection. J R Stat Soc B 75:55-80.
Smyth 2004 | Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential
  expression in microarray experiments. Stat Appl Genet Mol Biol 3:Article 3.
Somol and Novovičová 2010 | Somol P, Novovičová J (2010). Evaluating stability and comparing output
  of feature selectors that optimize feature subset cardinality. IEEE Trans Pattern Anal Mach
  Intell 32:1921-1939.
Tsamardinos, Greasidou and Borboudakis 2018 | Tsamardinos I, Greasidou E, Borboudakis G (2018).
  Bootstrapping the out-of-sample predictions for efficient and accurate cross-validation. Mach
  Learn 107:1895-1922.
Venet, Dumont and Detours 2011 | Venet D, Dumont JE, Detours V (2011). Most random gene expression
  signatures are significantly associated with breast cancer outcome. PLoS Comput Biol 7:e1002240.
Wilcoxon 1945 | Wilcoxon F (1945). Individual comparisons by ranking methods. Biometrics Bull
  1:80-83.
Wilson 1927 | Wilson EB (1927). Probable inference, the law of succession, and statistical
  inference. J Am Stat Assoc 22:209-212.
Wu and Smyth 2012 | Wu D, Smyth GK (2012). Camera: a competitive gene set test accounting for
  inter-gene correlation. Nucleic Acids Res 40:e133.
Yu, Ding and Loscalzo 2008 | Yu L, Ding C, Loscalzo S (2008). Stable feature selection via dense
  feature groups. Proc 14th ACM SIGKDD Conference, 803-811.
Yu, Han and Berens 2012 | Yu L, Han Y, Berens ME (2012). Stable gene selection from microarray data
  via sample weighting. IEEE/ACM Trans Comput Biol Bioinform 9:262-272.
Zou and Hastie 2005 | Zou H, Hastie T (2005). Regularization and variable selection via the elastic
  net. J R Stat Soc B 67:301-320.
Zucknick, Richardson and Stronach 2008 | Zucknick M, Richardson S, Stronach EA (2008). Comparing
  the characteristics of gene expression profiles derived by univariate and multivariate
  classification methods. Stat Appl Genet Mol Biol 7:Article 7.
"""
REFERENCES = dict(line.split(" | ") for line in _WORKS.replace("\n  ", " ").strip().splitlines())
